# Serves glmnet.py. A request is two lines: a function below, and a folder that holds a file of
# doubles for each argument. The answer goes to the file "result" there.

suppressMessages(library(glmnet))
glmnet.control(fdev = 0, devmax = 1) # never end a path early

X <- NULL
model <- NULL

load_dense <- function(shape, x) {
  X <<- matrix(x, shape[1], shape[2])
  NULL
}

load_sparse <- function(shape, x, i, p) {
  X <<- Matrix::sparseMatrix(i = i, p = p, x = x, dims = shape, index1 = FALSE)
  NULL
}

run <- function(y, weights, lambda_, l1_ratio, intercept, positive, factors, folds, gram, tol) {
  options <- list(
    quote(X), quote(y),
    weights = weights, lambda = lambda_, alpha = l1_ratio, intercept = intercept == 1,
    standardize = FALSE, type.gaussian = if (gram == 1) "covariance" else "naive"
  )
  if (length(tol) > 0) options <- c(options, thresh = tol, maxit = 1e8)
  if (positive == 1) options$lower.limits <- 0
  if (length(factors) > 0) options$penalty.factor <- factors
  if (folds > 0) options$foldid <- sort(rep_len(seq_len(folds), length(y)))
  start <- Sys.time()
  model <<- if (folds > 0) do.call("cv.glmnet", options)$glmnet.fit else do.call("glmnet", options)
  seconds <- difftime(Sys.time(), start, units = "secs")
  if (length(model$lambda) < length(lambda_)) stop("the path ended early")
  seconds
}

coefficients <- function() as.matrix(model$beta)

version <- function() unlist(packageVersion("glmnet"))

requests <- file("stdin", "r")
while (length(request <- readLines(requests, 2)) == 2) {
  paths <- list.files(request[2], full.names = TRUE)
  arguments <- lapply(paths, function(path) readBin(path, "double", file.size(path) / 8))
  result <- do.call(request[1], setNames(arguments, basename(paths)))
  writeBin(as.double(result), file.path(request[2], "result"))
  cat("done\n")
  flush(stdout())
}
