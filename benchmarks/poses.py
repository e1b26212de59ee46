"""Still poses by unseen signers, beside scikit-learn's forest of 200 trees.

    python benchmarks/poses.py [FOLDER]

FOLDER is as for survey.py, and adds public sets to the ASL glove's still letters. Where a set has
takes of still signs, a pose is a row of a take.
"""

import sys
from pathlib import Path

import numpy as np
from live import STILL, only
from recognition import real_data, timed
from sklearn.ensemble import RandomForestClassifier

import glovebench as gb

PUBLIC = {
    "AdnanBayu__LSTM-Flex-Sensor": ("data", {}),
    "h-gokul__ASLglove": ("data", {"pattern": "Data_{signer}.csv"}),
    "LanqinYang__GOP-Glove": ("datasets/gesture_csv", {}),
}


def compare(name: str, dataset: gb.Dataset, most_rows: int = 6000) -> None:
    takes, labels, signers = dataset.arrays()
    kept = slice(None, None, 1 + len(takes) // most_rows)
    rows = np.array([each[len(each) * 2 // 3] for each in takes])[kept]
    labels, signers, totals = labels[kept], signers[kept], np.zeros(4)
    names = np.unique(signers)
    for fold in range(min(4, len(names))):
        unseen = np.isin(signers, names[fold::4])
        X, y, groups = rows[~unseen], labels[~unseen], signers[~unseen]
        own = gb.Dataset.from_arrays(X, y, groups, channels=dataset.layout.names)
        ours, our_s = timed(gb.train, own)
        forest, forest_s = timed(RandomForestClassifier(200, random_state=0).fit, X, y)
        errors = [np.sum(each.predict(rows[unseen]) != labels[unseen]) for each in (ours, forest)]
        totals += [*errors, our_s, forest_s]
    print(
        f"{name}, {len(rows)} rows by {len(names)} signers: error {totals[0] / len(rows):.1%} "
        "against",
        f"{totals[1] / len(rows):.1%}, ratio {totals[0] / totals[1]:.2f}; time ratio "
        f"{totals[2] / totals[3]:.2f}",
    )


if __name__ == "__main__":
    compare("ASL glove", only(real_data.asl_glove(), STILL))
    for repository, (path, options) in PUBLIC.items() if sys.argv[1:] else ():
        clone = Path(sys.argv[1]) / repository
        compare(repository, gb.load_dataset(clone / path, warn=lambda remark: None, **options))
