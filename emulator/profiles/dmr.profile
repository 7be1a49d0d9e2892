# Diamond Rapids, with every vector group. All but the family and model is assumed.
cores = panther-cove
signature = 0x00400f10
avx512 = on
