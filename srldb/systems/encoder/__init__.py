"""The encoder system: a fine-tuned pretrained encoder that labels from words alone, run by ONNX Runtime."""
