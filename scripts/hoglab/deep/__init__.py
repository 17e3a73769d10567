"""Pretrained networks: PyTorch makes ONNX graphs of them, which then run without it."""
