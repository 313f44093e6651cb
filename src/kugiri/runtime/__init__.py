"""Running a model: onnxruntime, tokenizers and numpy, and never torch."""
