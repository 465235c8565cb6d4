import { groupBy } from "../base/group";

/** Each model once, as "NVIDIA H100" or "8 × NVIDIA H100". */
export function countModels(models: readonly string[]): string[] {
  return [...groupBy(models, (model) => model)].map(([model, { length }]) =>
    length > 1 ? `${length} × ${model}` : model,
  );
}
