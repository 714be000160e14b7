"""R's `prcomp` as a scikit-learn transformer."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pcaparity.errors import InputError
from pcaparity.io.fit_folder import projecting_result
from pcaparity.io.formats.limits import PathLike
from pcaparity.result import PCAResult
from pcaparity.stats.prcomp import Prcomp
from pcaparity.stats.prcomp_irlba import prcomp_at_least


class PrComp(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """PCA with the numbers and the signs of R's `prcomp`.

    Parameters
    ----------
    n_components : int, float or None
        How many components to keep; or, between 0 and 1, the share of the variance that they must exceed; or all.
        If all would not fit in memory, or take many seconds and far longer, only these are computed, by
        `prcomp_irlba`. The numbers are the same, but the signs are its own, and `prcomp_.sdev` has only these.
    center, scale : bool or (n_features,)
        As in `prcomp`. Scaling divides by the sd with n − 1, where `StandardScaler` uses n.

    Attributes
    ----------
    components_ : (n_components_, n_features_in_)
    explained_variance_, explained_variance_ratio_, singular_values_ : (n_components_,)
        Variances have the divisor n − 1.
    mean_, scale_ : (n_features_in_,)
        What is subtracted, and what is then divided by: zeros and ones where that step is off.
    n_components_, n_samples_, n_features_in_, feature_names_in_, noise_variance_
        As in scikit-learn's `PCA`.
    prcomp_
        The fit under R's names, without scores.
    """

    def __init__(self, n_components: float | None = None, *, center: Any = True, scale: Any = False) -> None:
        self.n_components = n_components
        self.center = center
        self.scale = scale

    @classmethod
    def from_r(cls, path: PathLike, n_components: float | None = None) -> Self:
        """A fitted transformer that equals R's `predict`.

        `path` is an .rds or .RData file of a `prcomp` or `princomp`, or a folder that `pcaparity pca --out` wrote.
        """
        result = projecting_result(path)
        assert result.loadings is not None
        model = cls(n_components, center=result.center is not None, scale=result.scale is not None)
        model.n_features_in_ = len(result.loadings)
        if not isinstance(result.loadings.index, pd.RangeIndex):
            model.feature_names_in_ = result.loadings.index.to_numpy(dtype=object)
        model._adopt(result, Prcomp.from_result(result).variable_sdev)
        model._by_name = True
        return model

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803
        """Fit to X, of shape (n_samples, n_features). y is ignored."""
        x = validate_data(self, X, **_ACCEPTED)
        if self.scale is True and x.shape[0] == 1 and self.center is True:
            raise InputError("Cannot scale 1 sample, whose columns are all constant. Give more rows.")
        rank = int(self.n_components) if isinstance(self.n_components, Integral) else None
        self._require_valid(min(x.shape))
        if hasattr(self, "feature_names_in_") and isinstance(x, np.ndarray):
            x = pd.DataFrame(x, columns=self.feature_names_in_, copy=False)
        fit = prcomp_at_least(rank, x, center=self.center, scale=self.scale, rank=rank, retx=False)
        self._adopt(fit.result, fit.variable_sdev)
        self._by_name = False
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """The scores of X. A model from R picks its columns out of a data frame by name, as R does."""
        check_is_fitted(self)
        by_name = self._by_name and hasattr(X, "columns")
        x = X if by_name else validate_data(self, X, reset=False, **_ACCEPTED)
        return np.asarray(self.prcomp_.predict(x))

    def inverse_transform(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """The data, in its own units, that these scores stand for."""
        check_is_fitted(self)
        scores = check_array(X)
        if scores.shape[1] != self.n_components_:
            raise InputError(f"X has {scores.shape[1]} columns, but PrComp keeps {self.n_components_} components.")
        return np.asarray(scores @ (self.components_ * self.scale_) + self.mean_)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """PC1, PC2, ..., as in R."""
        super().get_feature_names_out(input_features)  # checks the fit and the names
        return np.asarray(self.prcomp_.rotation.columns, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def _require_valid(self, most: int) -> None:
        wanted = self.n_components
        whole = isinstance(wanted, Integral) and not isinstance(wanted, bool) and 1 <= wanted <= most
        if not (wanted is None or whole or (isinstance(wanted, Real) and 0 < wanted < 1)):
            raise InputError(
                f"n_components={wanted!r} must be None, a share between 0 and 1, or a whole number from 1 to {most}, "
                "which n_samples and n_features allow."
            )

    def _adopt(self, result: PCAResult, variable_sdev: NDArray[np.float64] | None) -> None:
        everything = Prcomp.from_result(result.replace(scores=None))
        variances, shares = everything.variances.to_numpy(), everything.proportions.to_numpy()
        p, most = everything.rotation.shape
        self._require_valid(most)
        wanted = self.n_components or most
        k = int(wanted if wanted >= 1 else min(np.searchsorted(shares.cumsum(), wanted, side="right") + 1, most))
        kept = result.replace(scores=None, loadings=everything.rotation.iloc[:, :k])
        self.prcomp_ = Prcomp.from_result(kept, variable_sdev)
        self.n_components_, self.n_samples_ = k, result.n_obs
        self.components_ = self.prcomp_.rotation.to_numpy(copy=True).T
        self.explained_variance_, self.explained_variance_ratio_ = variances[:k].copy(), shares[:k].copy()
        every = max(len(variances), min(p, result.n_obs or 0))
        rest = variances[k:].sum() if len(variances) == every else max(0.0, everything.totalvar - variances[:k].sum())
        self.noise_variance_ = float(rest / (every - k)) if k < every else 0.0
        if result.n_obs is not None:  # R does not record it without the scores
            divisor = result.n_obs if result.tool == "princomp" else max(result.n_obs - 1, 1)
            self.singular_values_ = everything.sdev.to_numpy()[:k] * np.sqrt(divisor)
        self.mean_ = np.zeros(p) if result.center is None else result.center.to_numpy(copy=True)
        self.scale_ = np.ones(p) if result.scale is None else result.scale.to_numpy(copy=True)


# prcomp computes in float64 block by block, so neither float32 nor sparse input need be copied.
_ACCEPTED: dict[str, Any] = {"accept_sparse": ["csr", "csc"], "dtype": [np.float64, np.float32]}
