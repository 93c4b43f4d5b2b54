import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import protobuf from "protobufjs";
import type { StoredTensor } from "../local/safetensors.js";

/** The part of ONNX's file format that is written here, with the field numbers of onnx.proto. */
const FORMAT = `syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
  message Opset { optional int64 version = 2; }
  message Graph { repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5; repeated Value inputs = 11; repeated Value outputs = 12; }
  message Node { repeated string inputs = 1; repeated string outputs = 2; optional string op = 4; repeated Attribute attributes = 5; }
  message Attribute { optional string name = 1; optional float float = 2; optional int64 int = 3; repeated int64 ints = 8; optional int32 kind = 20; }
  message Tensor { repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes bytes = 9; repeated Entry place = 13; optional int32 isExternal = 14; }
  message Entry { optional string key = 1; optional string value = 2; }
  message Value { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 type = 1; }`;

const TYPES = { F32: 1, I64: 7, F16: 10, BF16: 16 };
const ATTRIBUTE_KINDS = { float: 1, int: 2, ints: 7 };

/** An ONNX graph that is being built. Each method returns the name of the value that it adds. */
export class Graph {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];

  node(op: string, inputs: string[], settings: Record<string, number | number[]> = {}, name?: string): string {
    const output = name ?? `${op}${this.#nodes.length}`;
    const attributes = Object.entries(settings).map(([name, value]) => {
      const kind = Array.isArray(value) ? "ints" : Number.isInteger(value) ? "int" : "float";
      return { name, [kind]: value, kind: ATTRIBUTE_KINDS[kind] };
    });
    this.#nodes.push({ op, inputs, outputs: [output], attributes });
    return output;
  }

  #constant(tensor: object): string {
    const name = `constant${this.#constants.length}`;
    this.#constants.push({ name, ...tensor });
    return name;
  }

  constant(values: Float32Array | BigInt64Array, shape = [values.length]): string {
    const type = values instanceof Float32Array ? TYPES.F32 : TYPES.I64;
    return this.#constant({ shape, type, bytes: new Uint8Array(values.buffer) });
  }

  /** A tensor that stays in its safetensors file, which must lie beside the graph. */
  stored({ path, start, shape, dtype }: StoredTensor): string {
    const place = Object.entries({ location: basename(path), offset: String(start) });
    return this.#constant({
      shape,
      type: TYPES[dtype],
      isExternal: 1,
      place: place.map(([key, value]) => ({ key, value })),
    });
  }

  asFloats(value: string): string {
    return this.node("Cast", [value], { to: TYPES.F32 });
  }

  ints(...values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  float(value: number): string {
    return this.constant(Float32Array.of(value));
  }

  /** Writes the graph, which takes whole numbers as `inputs` and gives floats as `output`. */
  save(path: string, inputs: string | string[], output: string): void {
    const value = (name: string, type: number) => ({ name, type: { tensor: { type } } });
    const ends = {
      inputs: [inputs].flat().map((input) => value(input, TYPES.I64)),
      outputs: [value(output, TYPES.F32)],
    };
    const graph = { name: basename(path), nodes: this.#nodes, constants: this.#constants, ...ends };
    const model = protobuf.parse(FORMAT).root.lookupType("Model");
    writeFileSync(path, model.encode({ irVersion: 9, opsets: [{ version: 20 }], graph }).finish());
  }
}
