"""SMCG: Yuan et al., "Controllable Video Captioning with an Exemplar Sentence", ACM Multimedia 2020."""
