"""How alike two faces are. The engine and the archive's search both ask here, and nothing here has any state.

`evidence` sums faces, `calibration` learns an embedder's ways from them, `scale` applies what was learnt, and `rule`
gives the score.
"""
