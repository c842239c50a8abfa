"""JSON Schema: `document` judges instances, `shapes` sorts out its demands, and `masks` follows those."""
