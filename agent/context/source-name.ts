/** The files that a compiler or an interpreter reads. */
export const SOURCE_NAME =
  /\.(cu|cuh|cuf|c|cc|cpp|cxx|c\+\+|cppm|h|hh|hpp|hxx|h\+\+|inl|inc|ipp|tpp|tcc|txx|ptx|hip|cl|f|for|f\d\d|py|pyx|jl|rs|go)$/i;
