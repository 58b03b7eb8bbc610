"""Cross-validate Tree and kNN with and without factors, on a categorical and on a mixed table."""

from Orange.data import Table
from Orange.evaluation import CA, CrossValidation
from Orange.modelling import KNNLearner, TreeLearner
from Orange.preprocess import Normalize

from orangecontrib.fca import BooleanFactors, FactorReplace, HypothesisFactors
from tools.tic_tac_toe import tic_tac_toe


def main() -> None:
    tables = {"tic-tac-toe": tic_tac_toe(), "heart_disease (mixed)": Table("heart_disease")}
    learners = [
        TreeLearner(binarize=True, min_samples_leaf=2, min_samples_split=5, max_depth=100),
        KNNLearner(),
    ]
    preprocessors = {
        "Original features": None,
        "Normalised features": Normalize(),
        "Boolean factors, w = 0": FactorReplace(BooleanFactors(cover_weight=0)),
        "Hypotheses as factors": FactorReplace(HypothesisFactors()),
    }
    print("Accuracy in 10 folds. Factors replace the features, and are found in each fold.")
    for title, data in tables.items():
        print(f"\n{f'{title}, {len(data)} rows':34}{'Tree':>7}{'kNN':>7}")
        for name, preprocessor in preprocessors.items():
            tree, knn = CA(CrossValidation(k=10)(data, learners, preprocessor=preprocessor))
            print(f"  {name:32}{tree:7.3f}{knn:7.3f}", flush=True)


if __name__ == "__main__":
    main()
