"""The methods of two papers and their baselines. This is the only package that imports torch."""

METHODS = {
    "gln": "floorfix.published.gln.method:Gln",
    "gln-att": "floorfix.published.gln.method:AttentiveGln",
    "gln-zs": "floorfix.published.gln.method:ZeroShotGln",
    "gln-zs-att": "floorfix.published.gln.method:AttentiveZeroShotGln",
    "gln-coord": "floorfix.published.gln.method:CoordinateGln",
    "jvwl": "floorfix.published.jvwl.method:Jvwl",
    "svm": "floorfix.published.jvwl.baselines:Svm",
    "wifi-then-match": "floorfix.published.jvwl.baselines:WifiThenMatch",
    "knn": "floorfix.published.knn:Knn",
}
