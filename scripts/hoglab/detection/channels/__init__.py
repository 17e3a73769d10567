"""The `channels` scorer: a boosted cascade proposes boxes, and small networks refine them."""
