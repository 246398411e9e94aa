"""The product as PyTorch differentiates and traces it. Only a tensor that needs this imports it."""
