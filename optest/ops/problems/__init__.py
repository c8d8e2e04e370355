"""The problems and solutions of KernelBench, FlashInfer-Bench and SOL-ExecBench."""
