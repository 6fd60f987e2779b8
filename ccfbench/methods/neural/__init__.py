"""What the networks share: layers, batches, the training loop and early stopping."""
