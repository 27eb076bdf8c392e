import {
  type DescField,
  type DescMessage,
  fromJson,
  fromJsonString,
  type JsonValue,
  type Message,
  ScalarType,
} from "@bufbuild/protobuf";
import { invalid } from "../../contract/errors.ts";
import { restorePlus } from "../../contract/request.ts";
import { messageOf } from "../../runtime/errors.ts";

const TIME_FIELDS = ["from", "to", "at"];

export function fromQuery(schema: DescMessage, query: URLSearchParams): Message {
  const json: Record<string, JsonValue> = {};
  for (const [name, typed] of query) {
    const field = schema.fields.find((candidate) => candidate.name === name || candidate.jsonName === name);
    if (!field) throw invalid("params", `unknown parameter ${JSON.stringify(name.slice(0, 40))}`);
    if (field.name in json) throw invalid(field.name, "it is given twice");
    const value = jsonValueOf(field, typed);
    json[field.name] = value;
    try {
      fromJson(schema, { [field.name]: value });
    } catch {
      throw invalid(field.name, "the number is out of range");
    }
  }
  return fromJson(schema, json);
}

export function fromBody(schema: DescMessage, body: string): Message {
  try {
    return fromJsonString(schema, body);
  } catch (error) {
    throw invalid("body", messageOf(error).slice(0, 200));
  }
}

// protoJSON takes a number in a string, in more spellings than a URL should, and a boolean in none.
function jsonValueOf({ name, scalar }: DescField, typed: string): JsonValue {
  if (scalar === ScalarType.STRING) return TIME_FIELDS.includes(name) ? (restorePlus(typed) as string) : typed;
  const text = typed.trim().toLowerCase();
  if (scalar === ScalarType.BOOL) {
    if (text === "true" || text === "false") return text === "true";
    throw invalid(name, "expected true or false");
  }
  const fractional = scalar === ScalarType.DOUBLE || scalar === ScalarType.FLOAT;
  if ((fractional ? /^-?\d+(\.\d+)?$/ : /^-?\d+$/).test(text)) return text;
  throw invalid(name, `expected a ${fractional ? "" : "whole "}number`);
}
