"""Neural networks without PyTorch: their weights, their ONNX graphs, and what runs them."""
