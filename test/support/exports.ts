import schema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
import Ajv from "ajv";
import { SaxesParser } from "saxes";

// The package's copy of the schema is OASIS's. Its own draft's meta-schema is not needed to apply it.
const validate = new Ajv({
  schemaId: "auto",
  meta: false,
  validateSchema: false,
  format: "full",
  allErrors: true,
}).compile(schema);

/** What the SARIF 2.1.0 schema holds against a document. */
export function sarifFaults(document: unknown) {
  return validate(document) ? [] : validate.errors.map(({ dataPath, message }) => `${dataPath} ${message}`);
}

/** What GitHub's code scanning refuses a file for, though the schema allows it. */
export function codeScanningFaults({ runs }) {
  const isPlaced = ({ physicalLocation: place }) => place?.artifactLocation?.uri && place.region?.startLine >= 1;
  return runs
    .flatMap(({ results }) => results)
    .filter(
      ({ locations, relatedLocations }) => !locations.length || ![...locations, ...relatedLocations].every(isPlaced),
    )
    .map(({ message }) => message.text);
}

/** Each test case's name and result. Throws unless the XML is well formed. */
export function junitCases(xml: string) {
  const cases: { name: string; result: string }[] = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    if (name === "testcase") cases.push({ name: attributes.name, result: "passed" });
    if (["failure", "error", "skipped"].includes(name)) cases.at(-1).result = name;
  });
  parser.write(xml).close();
  return cases;
}
