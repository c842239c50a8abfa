"""A causal language model as a batch of rows."""

import os

# By default torch's threads spin for milliseconds between operations. With any other busy process on the
# machine they then wait for each other, and sampling is several times slower. Read when torch is imported.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
# Each step allocates tens of MiB for its logits. In small pages, the faults take longer than the softmax.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
