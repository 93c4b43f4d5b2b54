import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import protobuf from "protobufjs";

/** The part of ONNX's file format that is written here, with the field numbers of onnx.proto. */
const FORMAT = `syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
  message Opset { optional string domain = 1; optional int64 version = 2; }
  message Graph { repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5; repeated Value inputs = 11; repeated Value outputs = 12; }
  message Node { repeated string inputs = 1; repeated string outputs = 2; optional string op = 4; repeated Attribute attributes = 5; optional string domain = 7; }
  message Attribute { optional string name = 1; optional float float = 2; optional int64 int = 3; repeated int64 ints = 8; optional int32 kind = 20; }
  message Tensor { repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes bytes = 9; repeated Entry place = 13; optional int32 isExternal = 14; }
  message Entry { optional string key = 1; optional string value = 2; }
  message Value { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 type = 1; }`;

export const TYPES = { float32: 1, uint8: 2, int64: 7 };
const ATTRIBUTE_KINDS = { float: 1, int: 2, ints: 7 };
const RUNTIME_OPERATORS = ["MatMulNBits"];
const OPSETS = [
  { domain: "", version: 20 },
  { domain: "com.microsoft", version: 1 },
];
const WEIGHTS_FILE = "model.onnx_data";
const PAGE_BYTES = 4096;

/** An ONNX graph that is being written into a folder. Each method returns the name of the value that it adds. */
export class Graph {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];
  #weightBytes = 0;

  constructor(private readonly folder: string) {
    writeFileSync(join(folder, WEIGHTS_FILE), "");
  }

  node(op: string, inputs: string[], settings: Record<string, number | number[]> = {}, name?: string): string {
    const output = name ?? `${op}${this.#nodes.length}`;
    const attributes = Object.entries(settings).map(([name, value]) => {
      const kind = Array.isArray(value) ? "ints" : Number.isInteger(value) ? "int" : "float";
      return { name, [kind]: value, kind: ATTRIBUTE_KINDS[kind] };
    });
    const domain = RUNTIME_OPERATORS.includes(op) ? "com.microsoft" : "";
    this.#nodes.push({ op, inputs, outputs: [output], attributes, domain });
    return output;
  }

  /** Large values go into a file of their own, each at the start of a page, so that the runtime can map them into memory. */
  constant(values: Float32Array | Uint8Array | BigInt64Array, shape = [values.length]): string {
    const name = `constant${this.#constants.length}`;
    const type = TYPES[values instanceof Float32Array ? "float32" : values instanceof Uint8Array ? "uint8" : "int64"];
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.#constants.push({ name, shape, type, ...(bytes.length < PAGE_BYTES ? { bytes } : this.#stored(bytes)) });
    return name;
  }

  ints(...values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  float(value: number): string {
    return this.constant(Float32Array.of(value));
  }

  #stored(bytes: Uint8Array) {
    const place = { location: WEIGHTS_FILE, offset: this.#weightBytes, length: bytes.length };
    const padding = new Uint8Array(-bytes.length & (PAGE_BYTES - 1));
    for (const part of [bytes, padding]) appendFileSync(join(this.folder, WEIGHTS_FILE), part);
    this.#weightBytes += bytes.length + padding.length;
    return { isExternal: 1, place: Object.entries(place).map(([key, value]) => ({ key, value: String(value) })) };
  }

  /** Writes the graph, which takes whole numbers as `input` and gives floats as `output`. */
  save(file: string, input: string, output: string): void {
    const value = (name: string, type: number) => [{ name, type: { tensor: { type } } }];
    const ends = { inputs: value(input, TYPES.int64), outputs: value(output, TYPES.float32) };
    const graph = { name: file, nodes: this.#nodes, constants: this.#constants, ...ends };
    const model = protobuf.parse(FORMAT).root.lookupType("Model");
    writeFileSync(join(this.folder, file), model.encode({ irVersion: 9, opsets: OPSETS, graph }).finish());
  }
}
