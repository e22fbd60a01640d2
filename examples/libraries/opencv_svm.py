"""OpenCV 4's SVM, with the linear kernel: hingecheck check opencv_svm.py --library"""

import cv2
import numpy as np


class OpenCV:
    def __init__(self, C=1.0, max_iter=1000, tol=1.1920929e-07):
        self.C, self.max_iter, self.tol = C, max_iter, tol

    def get_params(self, deep=False):
        return {"C": self.C, "max_iter": self.max_iter, "tol": self.tol}

    def set_params(self, **params):
        vars(self).update(params)

    def fit(self, X, y):
        self.classes_, places = np.unique(y, return_inverse=True)
        svm = cv2.ml.SVM_create()
        svm.setKernel(cv2.ml.SVM_LINEAR)
        svm.setC(self.C)
        criteria = cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS
        svm.setTermCriteria((criteria, self.max_iter, self.tol))
        svm.train(np.float32(X), cv2.ml.ROW_SAMPLE, np.int32(places))
        # Its scores are positive for the first class.
        rho, alpha, rows = svm.getDecisionFunction(0)
        self.coef_, self.intercept_ = -alpha.ravel() @ svm.getSupportVectors()[rows.ravel()], rho
        return self
