"""The two-stage parser of Wang, Li and Wang (ACL 2017): shift-reduce, then relations, by SVMs.

`kugiri.baselines.two_stage.training.train_two_stage` writes a folder that `kugiri.load` opens.
"""
