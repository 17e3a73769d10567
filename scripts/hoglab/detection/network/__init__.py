"""A one-stage detector on a pretrained backbone. Only training and export need PyTorch."""
