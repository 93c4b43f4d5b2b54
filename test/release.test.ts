// Today's source against what each release wrote. Run `npm run build` first, for the checks of types and of the proxy.
import "./release/checks/surface.js";
import "./release/checks/asked.js";
import "./release/checks/proxied.js";
import "./release/checks/profiles.js";
import "./release/checks/batch.js";
import "./release/checks/files.js";
import "./release/checks/version-2.js";
import "./release/checks/traffic.js";
import "./release/checks/reviews.js";
import "./release/checks/run.js";
