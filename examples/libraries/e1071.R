# R's e1071: hingecheck check --command 'Rscript e1071.R' --library
suppressMessages(library(e1071))
types <- c("c-svc" = "C-classification", "nu-svc" = "nu-classification", "svr" = "eps-regression",
           "nu-svr" = "nu-regression", "one-class" = "one-classification")
kernels <- c(linear = "linear", rbf = "radial", poly = "polynomial", sigmoid = "sigmoid")
usual <- list(model = "c-svc", nu = 0.5, epsilon = 0.1, labels = c(-1, 1), class_weight = c(1, 1),
              kernel = list(name = "linear", gamma = 1, degree = 3, coef0 = 0))

answer <- function(r) {
  classifies <- endsWith(r$model, "svc")
  labels <- as.character(r$labels)
  y <- if (classifies) factor(labels[(r$y > 0) + 1]) else if (r$model != "one-class") r$y
  weights <- r$class_weight
  if (identical(weights, "balanced")) weights <- length(y) / 2 / as.vector(table(r$y))
  model <- svm(r$X, y, scale = FALSE, type = types[[r$model]], cost = r$C, nu = r$nu,
               epsilon = r$epsilon, kernel = kernels[[r$kernel$name]], gamma = r$kernel$gamma,
               degree = r$kernel$degree, coef0 = r$kernel$coef0,
               class.weights = if (classifies) setNames(weights[1:2], labels))
  # The first label that it meets is the positive one.
  sign <- if (classifies && model$levels[model$labels[1]] != labels[2]) -1 else 1
  alpha <- replace(numeric(nrow(r$X)), model$index, model$coefs)
  reply <- list(alpha = if (classifies) sign * alpha * r$y else alpha, b = -sign * model$rho)
  said <- function(X) {
    told <- predict(model, X, decision.values = TRUE)
    positive <- if (classifies) told == labels[2] else told
    cbind(sign * attr(told, "decision.values"), ifelse(positive, 1, -1))
  }
  if (isTRUE(r$scores)) {
    alone <- do.call(rbind, lapply(seq_len(nrow(r$X)), function(i) said(r$X[i, , drop = FALSE])))
    batches <- list(said(r$X), alone, said(r$unseen))
    reply[paste0(c("", "row_", "unseen_"), "scores")] <- lapply(batches, function(b) b[, 1])
    reply[paste0(c("", "row_", "unseen_"), "predictions")] <- lapply(batches, function(b) b[, 2])
  }
  reply
}

send <- function(reply) writeLines(jsonlite::toJSON(reply, auto_unbox = TRUE, digits = I(17)))
send(list(protocol = 1, features = c("labels", "class-weights", "scores", "unseen")))
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  request <- modifyList(usual, jsonlite::fromJSON(line))
  send(tryCatch(answer(request), error = function(e) list(error = conditionMessage(e))))
  flush(stdout())
}
