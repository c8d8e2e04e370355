inputs:
  operands:
    shape: reference.matmul.einsum_shape(equation, i, b=B, m=M, k=K, n=N)
    count: [2, 1, 3]
attrs:
  equation:
    - "bmk,bkn->bmn"
    - "kbm,nkb->nmb"
    - "...mk,...nk->...mn"
    - "nk,km"                     # the result's letters are sorted
    - "bmk,bmk->m"
    - "mk,kn->n"
    - "m,n->mn"
    - "mk,->km"
    - "kk,kn->kn"
    - "bmk->kb"
    - "mk->km"
    - "kbk->bk"
    - "kk"
    - "mk,kn,nb->mb"
requires: len(operands) == equation.count(",") + 1
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
    may_alias: operands
    ignore: reference.matmul.einsum_overflows(equation, operands, dtype)
reference: reference.matmul.einsum(equation, operands)
grad: [operands]
kernels:
  torch: torch.einsum(equation, *operands)
  paddle:
    forward: paddle.einsum(equation, *operands)
    double_backward: none
  jax: jax.numpy.einsum(equation, *operands, precision="highest")
