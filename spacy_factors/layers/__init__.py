"""Thinc layers, one a file. Products go through `ops.xp`, which is several times as fast as `ops.gemm`."""
