"""Cross-validate Tree and kNN on tic-tac-toe, with and without Boolean factors."""

from Orange.evaluation import CA, CrossValidation
from Orange.modelling import KNNLearner, TreeLearner

from orangecontrib.fca import BooleanFactors, FactorExtend, FactorReplace
from tools.tic_tac_toe import tic_tac_toe


def main() -> None:
    data = tic_tac_toe()
    learners = [
        TreeLearner(binarize=True, min_samples_leaf=2, min_samples_split=5, max_depth=100),
        KNNLearner(),
    ]
    preprocessors = {
        "Original features": None,
        "Extend, 50 factors, w = 0": FactorExtend(BooleanFactors(cover_weight=0, max_factors=50)),
        "Replace, exact cover, w = 0": FactorReplace(BooleanFactors(cover_weight=0)),
    }
    print(f"Accuracy on {len(data)} tic-tac-toe endgames; 10 folds, factors found in each fold.\n")
    print(f"{'':30}{'Tree':>7}{'kNN':>7}")
    for name, preprocessor in preprocessors.items():
        tree, knn = CA(CrossValidation(k=10)(data, learners, preprocessor=preprocessor))
        print(f"{name:30}{tree:7.3f}{knn:7.3f}", flush=True)


if __name__ == "__main__":
    main()
