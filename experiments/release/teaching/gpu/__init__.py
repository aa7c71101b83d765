"""The steps that need a GPU. They import PyTorch and nothing of the package."""
