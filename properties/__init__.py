"""The specification: one module a topic, read in the order of their CHAPTER numbers.

A claim's proofs, properties, counterexamples and figures run on the reference. Its law, marked
`on_solver`, runs on whichever solver is plugged in.
"""
