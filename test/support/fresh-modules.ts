// The quick tier's files share a process, which spares loading the packages again. Each still gets the source afresh.
import { vi } from "vitest";

vi.resetModules();
vi.unstubAllEnvs();
vi.useRealTimers();
vi.restoreAllMocks();
// Each file removes its own scratch folder when the process ends.
process.setMaxListeners(0);
