# R's kernlab: hingecheck check --command 'Rscript kernlab.R' --library
suppressMessages(library(kernlab))
types <- c("c-svc" = "C-svc", "nu-svc" = "nu-svc", "svr" = "eps-svr", "nu-svr" = "nu-svr",
           "one-class" = "one-svc")
usual <- list(model = "c-svc", nu = 0.5, epsilon = 0.1, labels = c(-1, 1), class_weight = c(1, 1),
              kernel = list(name = "linear"))

answer <- function(r) {
  classifies <- endsWith(r$model, "svc")
  labels <- as.character(r$labels)
  y <- if (classifies) factor(labels[(r$y > 0) + 1]) else if (r$model != "one-class") r$y
  weights <- r$class_weight
  if (identical(weights, "balanced")) weights <- length(y) / 2 / as.vector(table(r$y))
  kernel <- with(r$kernel, switch(name, linear = vanilladot(), rbf = rbfdot(gamma),
                                  poly = polydot(degree, gamma, coef0)))
  model <- ksvm(r$X, y, scaled = FALSE, type = types[[r$model]], kernel = kernel, C = r$C,
                nu = r$nu, epsilon = r$epsilon,
                class.weights = if (classifies) setNames(weights[1:2], labels))
  sign <- if (classifies && lev(model)[2] != labels[2]) -1 else 1
  alpha <- replace(numeric(nrow(r$X)), unlist(alphaindex(model)), unlist(coef(model)))
  reply <- list(alpha = if (classifies) sign * alpha * r$y else alpha, b = -sign * b(model))
  said <- function(X) {
    told <- predict(model, X)
    if (endsWith(r$model, "svr")) return(cbind(told, 0))
    positive <- if (classifies) told == labels[2] else told
    cbind(sign * predict(model, X, type = "decision"), ifelse(positive, 1, -1))
  }
  if (isTRUE(r$scores)) {
    alone <- do.call(rbind, lapply(seq_len(nrow(r$X)), function(i) said(r$X[i, , drop = FALSE])))
    batches <- list(said(r$X), alone, said(r$unseen))
    reply[paste0(c("", "row_", "unseen_"), "scores")] <- lapply(batches, function(b) b[, 1])
    reply[paste0(c("", "row_", "unseen_"), "predictions")] <- lapply(batches, function(b) b[, 2])
    reply$figures <- list(objective = obj(model), errors = error(model))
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
