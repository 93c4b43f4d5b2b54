import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { gguf } from "@huggingface/gguf";
import { afterEach, expect, test, vi } from "vitest";
import { chooseGguf } from "../../../src/models/local/choose-gguf.js";
import { convertToGguf } from "../../../src/models/local/convert.js";
import { listFiles } from "../../../src/models/local/hub.js";
import { buildOnce } from "../../../src/models/local/prepare.js";
import { halfToFloat, quantizeQ4, quantizeQ8 } from "../../../src/models/local/quantize.js";
import { findSource } from "../../../src/models/local/source.js";
import { sleep } from "../../../src/util/async.js";
import { scratch, write } from "../../support/files.js";
import { cli, freePort } from "../../support/programs.js";
import { serve } from "../../support/serve-for-test.js";

afterEach(() => vi.unstubAllEnvs());

/** A hub on loopback. `send(bytes, start, response)` may misbehave. */
async function hub(files, send = (bytes, start, response) => response.end(bytes.subarray(start))) {
  const server = await serve((_, { request, response }) => {
    if (request.url.includes("/tree/")) {
      return Object.entries(files).map(([path, bytes]) => ({
        type: "file",
        path,
        size: bytes.length,
        lfs: { oid: createHash("sha256").update(bytes).digest("hex") },
      }));
    }
    const start = Number(/\d+/.exec(request.headers.range ?? "0")[0]);
    send(files[request.url.split("/").at(-1)], start, response.writeHead(start ? 206 : 200));
  });
  vi.stubEnv("HF_ENDPOINT", server.url);
  return () => server.requests.filter(({ url }) => url.includes("/resolve/"));
}

const fetchModel = async (name, folder, preparation = {}) => (await findSource(name, folder)).fetch(preparation);
const weights = Buffer.from(Array.from({ length: 100_000 }, (_, index) => index % 251));

/** A checkpoint with one q projection of 4 rows, in which row r holds the value r + 1. */
function checkpoint(config = {}) {
  const header = Buffer.from(
    JSON.stringify({
      "model.layers.0.self_attn.q_proj.weight": { dtype: "F32", shape: [4, 32], data_offsets: [0, 512] },
    }),
  );
  const values = Float32Array.from({ length: 128 }, (_, index) => Math.floor(index / 32) + 1);
  const sizes = {
    hidden_size: 32,
    intermediate_size: 32,
    num_hidden_layers: 1,
    num_attention_heads: 1,
    max_position_embeddings: 8,
    vocab_size: 2,
  };
  const tokenizer = {
    added_tokens: [],
    pre_tokenizer: { pretokenizers: [{ type: "Digits" }, { type: "ByteLevel" }] },
    model: { vocab: { a: 0, b: 1 }, merges: [["a", "b"]] },
  };
  return {
    "config.json": Buffer.from(
      JSON.stringify({
        model_type: "llama",
        rms_norm_eps: 1e-5,
        bos_token_id: 0,
        eos_token_id: 1,
        ...sizes,
        ...config,
      }),
    ),
    "tokenizer.json": Buffer.from(JSON.stringify(tokenizer)),
    "model.safetensors": Buffer.concat([
      new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer),
      header,
      new Uint8Array(values.buffer),
    ]),
  };
}

test("Q8_0 is an F16 scale and 32 signed bytes", () => {
  const block = quantizeQ8(Float32Array.from({ length: 32 }, (_, index) => [-127, 63.4, 1.6][index] ?? 0));
  expect([...new Int8Array(block.buffer, 0, 6)]).toEqual([0x00, 0x3c, -127, 63, 2, 0]);
});

test("Q4_0 is an F16 scale and 32 half bytes, with each of the first 16 beside one of the last", () => {
  const block = (sign) =>
    quantizeQ4(Float32Array.from({ length: 32 }, (_, index) => sign * ({ 0: -8, 1: 2.6, 16: 7.9 }[index] ?? 0)));
  // Scales of 1 and -1. The levels -8, 7, 3 and 0 are stored with 8 added.
  expect([...block(1).subarray(0, 5)]).toEqual([0x00, 0x3c, 0xf0, 0x8b, 0x88]);
  expect([...block(-1).subarray(0, 5)]).toEqual([0x00, 0xbc, 0xf0, 0x8b, 0x88]);
});

test("safetensors are converted to 4 bits where the name asks for that", async () => {
  await hub(checkpoint());
  const path = await fetchModel("hf:a/b:q4_0", scratch());
  const { tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  expect(tensorInfos).toMatchObject([{ dtype: 2 }]);
  const scaleOf = (row) => halfToFloat(readFileSync(path).readUInt16LE(Number(tensorDataOffset) + row * 18));
  expect([0, 1, 2, 3].map((row) => -8 * scaleOf(row))).toEqual([1, 3, 2, 4]);
  await expect(fetchModel("hf:a/b:q4_k_m", scratch())).rejects.toThrow("no GGUF file that matches");
});

test("SmolLM3 is converted, unless it differs from what llama.cpp takes for granted", async () => {
  const words = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
  const convert = (Regex, no_rope_layers) => {
    const [folder, files] = [scratch(), checkpoint({ model_type: "smollm3", no_rope_layers })];
    const tokenizer = JSON.parse(files["tokenizer.json"]);
    tokenizer.pre_tokenizer.pretokenizers[0] = { type: "Split", pattern: { Regex } };
    for (const [name, bytes] of Object.entries({ ...files, "tokenizer.json": JSON.stringify(tokenizer) }))
      write(name, bytes, folder);
    return fetchModel(folder, scratch());
  };
  expect((await gguf(await convert(words, [1, 1, 1, 0]), { allowLocalFile: true })).metadata).toMatchObject({
    "general.architecture": "smollm3",
    "smollm3.block_count": 1,
    "tokenizer.ggml.pre": "llama-bpe",
  });
  await expect(convert(words, [1, 0, 1, 0])).rejects.toThrow("ignores positions in other layers");
  await expect(convert("\\w+", [1, 1, 1, 0])).rejects.toThrow("another tokenizer");
});

test("a local folder is converted, with the rows of q interleaved", async () => {
  const folder = scratch();
  for (const [name, bytes] of Object.entries(checkpoint())) write(name, bytes, folder);
  const path = await fetchModel(folder, scratch());
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  expect(metadata).toMatchObject({ "general.architecture": "llama", "tokenizer.ggml.merges": ["a b"] });
  expect(tensorInfos).toMatchObject([{ name: "blk.0.attn_q.weight", shape: [32n, 4n], dtype: 8 }]);
  const rows = [0, 1, 2, 3].map((row) =>
    Math.round(127 * halfToFloat(readFileSync(path).readUInt16LE(Number(tensorDataOffset) + row * 34))),
  );
  expect(rows).toEqual([1, 3, 2, 4]);
});

test("safetensors from a hub are converted once, and then need no network", async () => {
  const [downloads, folder] = [await hub(checkpoint()), scratch()];
  const paths = await Promise.all([fetchModel("hf:a/b", folder), fetchModel("hf:a/b", folder)]);
  expect(downloads()).toHaveLength(3);
  expect(readdirSync(dirname(paths[0])).sort()).toEqual(["model.gguf", "ready"]);
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${await freePort()}`);
  expect(paths).toEqual([await fetchModel("hf:a/b", folder), paths[0]]);
});

test("another architecture is refused before its weights are fetched", async () => {
  const downloads = await hub(checkpoint({ model_type: "qwen2" }));
  await expect(fetchModel("hf:a/b", scratch())).rejects.toThrow(/"qwen2".*Use a GGUF/);
  expect(downloads().some(({ url }) => url.endsWith(".safetensors"))).toBe(false);
});

test("a GGUF repository gives its 8-bit file, or the one that is named, and HF_TOKEN is sent", async () => {
  const downloads = await hub({ "m-Q4_K_M.gguf": weights, "m-Q8_0.gguf": weights });
  vi.stubEnv("HF_TOKEN", "hf_test");
  expect(await fetchModel("hf:a/b", scratch())).toMatch(/m-Q8_0.gguf$/);
  expect(await fetchModel("hf:a/b:q4_k_m", scratch())).toMatch(/m-Q4_K_M.gguf$/);
  await expect(fetchModel("hf:a/b:q2", scratch())).rejects.toThrow(/It has: m-Q4_K_M.gguf, m-Q8_0.gguf/);
  expect(downloads()[0].headers.authorization).toBe("Bearer hf_test");
});

test.each([
  ["MTP/mtp-m-Q8_0 mmproj-m-Q8_0 eagle3-m-Q8_0 imatrix m-Q8_0", undefined, "m-Q8_0"],
  ["m-BF16 mmproj-F16 m-F16", "F16", "m-F16"],
  ["m-Q6_K_L m-Q6_K", "q6_k", "m-Q6_K"],
  ["m-IQ4_XS m-Q4_K_M-imatrix m-imatrix", undefined, "m-Q4_K_M-imatrix"],
  ["Q8_0/m-Q8_0-00002-of-00002 m-Q2_K Q8_0/m-Q8_0-00001-of-00002", "Q8_0", "Q8_0/m-Q8_0-00001-of-00002"],
  ["old/m-Q8_0 m-Q8_0", "m-Q8_0.gguf", "m-Q8_0"],
  ["a-Q8_0 b-Q8_0", undefined, /Several.*a-Q8_0.gguf, b-Q8_0.gguf/],
  ["m-Q2_K m-F32", undefined, /Several.*m-Q2_K.gguf, m-F32.gguf/],
  ["m-BF16", "F16", /no GGUF file that matches/],
])("among %s, asking for %s gives %s", (names, wanted, chosen) => {
  const choose = () =>
    chooseGguf(
      names.split(" ").map((name) => ({ path: `${name}.gguf` })),
      wanted,
      "a/b",
    );
  if (typeof chosen === "string") expect(choose()[0].path).toBe(`${chosen}.gguf`);
  else expect(choose).toThrow(chosen);
});

test("every page of a repository is read, and only from the hub's own host", async () => {
  const other = await serve(() => []);
  const server = await serve((_, { request }) => {
    const page = Number(/cursor=(\d)/.exec(request.url)?.[1] ?? 0);
    const link = `<${[server.url, other.url, server.url][page]}/api/models/a/b/tree/main?cursor=${Math.min(2, page + 1)}>; rel="next"`;
    return { headers: { link }, json: [{ type: "file", path: `page ${page}` }] };
  });
  vi.stubEnv("HF_ENDPOINT", server.url);
  expect((await listFiles({ repo: "a/b", revision: "main" })).map(({ path }) => path)).toEqual([
    "page 0",
    "page 1",
    "page 2",
  ]);
  expect(other.requests).toEqual([]);
});

test("an interrupted download leaves no model, and resumes through dropped connections", async () => {
  const downloads = await hub({ "m.gguf": weights }, (bytes, start, response) =>
    response.write(bytes.subarray(start, start + 40_000), () => setTimeout(() => response.destroy(), 50)),
  );
  const [folder, controller] = [scratch(), new AbortController()];
  await expect(
    fetchModel("hf:a/b", folder, { signal: controller.signal, onProgress: () => controller.abort() }),
  ).rejects.toThrow(/abort/);
  expect(readdirSync(folder, { recursive: true }).some((name) => /\.gguf$|ready/.test(name))).toBe(false);
  expect(readFileSync(await fetchModel("hf:a/b", folder)).equals(weights)).toBe(true);
  expect(
    downloads()
      .slice(1)
      .every(({ headers }) => headers.range),
  ).toBe(true);
});

test("a damaged download is thrown away", async () => {
  let damaged = true;
  await hub({ "m.gguf": weights }, (bytes, _, response) => response.end(damaged ? Buffer.alloc(bytes.length) : bytes));
  const folder = scratch();
  await expect(fetchModel("hf:a/b", folder)).rejects.toThrow(/checksum/);
  damaged = false;
  expect(readFileSync(await fetchModel("hf:a/b", folder)).equals(weights)).toBe(true);
});

test("no network, a missing file and a file that is no model each get a clear error", async () => {
  const question = ["ask", "Why?", "-c", "a", "-c", "b"];
  const offline = await cli(question, { env: { HF_ENDPOINT: `http://127.0.0.1:${await freePort()}` } });
  expect(offline).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error: Can't download .*needs a network.*\n$/),
  });
  expect(await cli([...question, "--model", "gone.gguf"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("There is no model at gone.gguf"),
  });
  expect(await cli([...question, "--model", write("bad.gguf", "text")])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^error: Can't load .*\n$/),
  });
});

test("a second conversion that starts beside the first takes none of its bytes away", async () => {
  const folder = scratch();
  for (const [name, bytes] of Object.entries(checkpoint())) write(name, bytes, folder);
  const target = join(scratch(), "model.gguf");
  await convertToGguf(folder, target, {});
  const part = write("model.gguf.part", readFileSync(target), dirname(target));
  await expect(convertToGguf(folder, target, { signal: AbortSignal.abort() })).rejects.toThrow("abort");
  expect(readFileSync(part)).toEqual(readFileSync(target));
});

test("a build that loses its lock still finishes", async () => {
  const folder = join(scratch(), "model");
  const built = buildOnce(folder, {}, async () => {
    rmSync(`${folder}.lock`, { recursive: true });
    await sleep(2500);
    return "model.gguf";
  });
  expect(await built).toBe(join(folder, "model.gguf"));
});
