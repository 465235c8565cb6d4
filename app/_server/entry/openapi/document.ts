import { z } from "zod";
import { apiErrorSchema } from "@/core/schema/upload";
import { anyObject } from "./answers";
import { type Operation, OPERATIONS } from "./operations";

/** As a client writes it. Answers are told the same way, which leaves them open to more fields. */
function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const json = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodDate) Object.assign(jsonSchema, { type: "string", format: "date-time" });
    },
  });
  delete json.$schema;
  return json;
}

function contentOf(told: z.ZodType | string[]): object {
  if (told instanceof z.ZodType) return { "application/json": { schema: jsonSchemaOf(told) } };
  return Object.fromEntries(told.map((mediaType) => [mediaType, {}]));
}

function parametersOf(path: string, query: z.ZodObject = z.object({})): object[] {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name);
  const { properties = {}, required = [] } = jsonSchemaOf(query);
  return [
    ...inPath.map((name) => ({ name, in: "path", required: true, schema: { type: "string" } })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
  ];
}

function operationOf(route: string, tag: string, operation: Operation): object {
  const { summary, query, body, creates, answer = creates, statuses = [creates ? 201 : 200], open } = operation;
  const success = { description: "Success", content: contentOf(answer ?? anyObject) };
  return {
    operationId: route.toLowerCase().replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase()),
    tags: [tag],
    summary,
    security: open && [],
    parameters: parametersOf(route, query),
    requestBody: body && { required: true, content: contentOf(body) },
    responses: {
      ...Object.fromEntries(statuses.map((status) => [status, success])),
      default: { $ref: "#/components/responses/Refusal" },
    },
  };
}

/** The API in OpenAPI 3.1, for the board at `origin`. */
export function openApiDocument(origin: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, operations] of Object.entries(OPERATIONS)) {
    for (const [route, operation] of Object.entries(operations)) {
      const [method = "", path = ""] = route.split(" ");
      paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(route, tag, operation) };
    }
  }
  return {
    openapi: "3.1.0",
    info: { title: "Raceboard", version: "1" },
    servers: [{ url: `${origin}/api/v1` }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Refusal: { description: "A refusal, with its cause", content: contentOf(apiErrorSchema) } },
    },
  };
}
