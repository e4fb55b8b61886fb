"""Mix-16 accuracies from Table 2 of Qin, Hu and Liu 2020, to print beside ours."""

AVERAGES = {
    "i-cnn": 81.77, "s-cnn": 83.97, "lwf-t": 84.07, "hat": 80.46, "ucl": 83.71, "lsc": 83.25,
    "lnb": 83.01, "mtl": 84.56, "l2pg": 85.78, "l2pg-literal": 85.78,
}  # fmt: skip

L2PG = {
    "apparel": 86.90, "baby": 88.75, "books": 84.05, "camera_photo": 88.60, "dvd": 82.45,
    "electronics": 88.15, "health_personal_care": 88.45, "imdb": 80.65,
    "kitchen_housewares": 89.30, "magazines": 92.20, "MR": 71.35, "music": 82.25,
    "software": 88.15, "sports_outdoors": 87.20, "toys_games": 88.00, "video": 85.95,
}  # fmt: skip
