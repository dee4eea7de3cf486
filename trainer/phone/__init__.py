"""The `phone` recipe: `robust` with a learnt encoder. PyTorch is imported only when an encoder is learnt."""
