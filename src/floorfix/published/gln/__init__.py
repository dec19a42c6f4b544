"""Graph Location Networks: Chiou, Liu, Yin, Liu and Zimmermann, ACM Multimedia 2020."""
