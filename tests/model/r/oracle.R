# Writes data.csv (simulated) and answers.json, which test_against_r.py reads.
# Run from this directory with R, car, sandwich and jsonlite: Rscript oracle.R
suppressMessages({library(car); library(sandwich); library(jsonlite)})

set.seed(1)
n <- 48
dataset <- data.frame(
  x = round(runif(n, 1, 9), 2), z = round(rnorm(n, 50, 8), 1), w = round(runif(n, 0.3, 4), 2),
  g = sample(rep(c("a", "b", "c"), c(20, 16, 12))), h = sample(rep(c("u", "v"), c(26, 22))),
  site = sample(rep(c(1, 2, 3, 10), 12)), flag = runif(n) < 0.45
)
dataset$y <- round(with(
  dataset, 20 + x + 0.1 * z + 2 * (g == "b") + 0.3 * x * (h == "v") + rnorm(n, 0, 2)
), 2)
dataset$x_missing <- replace(round(rnorm(n), 2), c(9, 17, 30), NA)
dataset$g_missing <- replace(dataset$g, c(12, 17), NA)
dataset$w0 <- replace(dataset$w, c(8, 21), 0)
write.csv(dataset, "data.csv", row.names = FALSE)
dataset <- read.csv("data.csv")
dataset$g <- factor(dataset$g)
new_data <- transform(dataset[1:5, ], x = x + 0.5, z = z - 3)

contr.sdif <- MASS::contr.sdif
# A specification holds the package's formula, R's formula if it differs, and the weights column.
make_spec <- function(formula, r_formula = formula, weights = NULL, contrasts = NULL) {
  list(formula = formula, r_formula = r_formula, weights = weights, contrasts = contrasts)
}
specs <- list(
  make_spec("y ~ x + z"),
  make_spec("y ~ x:g + g + z + x"),
  make_spec("y ~ g * h + x"),
  make_spec("y ~ g * h * x"),
  make_spec("y ~ (x + z + g)^2"),
  make_spec("y ~ g / x"),
  make_spec("y ~ g + g:h"),
  make_spec("y ~ x + x:g"),
  make_spec("y ~ flag * x + factor(site)"),
  make_spec("log(y) ~ sqrt(x) + I(z^2) + log10(w) + I(x > 4)"),
  make_spec("y ~ poly(x, 3) * h + scale(z)"),
  make_spec("y ~ poly(x, 2, raw = TRUE) + exp(w)"),
  make_spec("y ~ x + x_missing + g_missing"),
  make_spec("y ~ x * g + z", weights = "w"),
  make_spec("y ~ x + x_missing + h", weights = "w0"),
  make_spec("y ~ 0 + x + z"),
  make_spec("y ~ x * z - 1", weights = "w"),
  make_spec("y ~ C(g, baseline='b') * x", "y ~ relevel(g, 'b') * x"),
  make_spec("y ~ C(g, scheme='sum') * h", "y ~ g * h", contrasts = list(g = "contr.sum")),
  make_spec("y ~ C(g, scheme='helmert') * x", "y ~ g * x", contrasts = list(g = "contr.helmert")),
  make_spec("y ~ C(g, scheme='difference') * h", "y ~ g * h", contrasts = list(g = "contr.sdif")),
  make_spec("y ~ C(g, scheme='poly') * h", "y ~ g * h", contrasts = list(g = "contr.poly"))
)

to_matrix <- function(table) unname(as.matrix(table))
fit_model <- function(formula, data, spec, contrasts = spec$contrasts) {
  weights <- if (!is.null(spec$weights)) data[[spec$weights]]
  do.call(lm, list(formula, data, weights = weights, contrasts = contrasts))
}
extract_anova_rows <- function(table) {
  table <- table[rownames(table) != "(Intercept)", ]
  cbind(table$Df, table$`Sum Sq`, table$`Sum Sq` / table$Df, table$`F value`, table$`Pr(>F)`)
}
run_wald_test <- function(model, C, rhs, V) {
  test <- linearHypothesis(model, C, rhs, vcov. = V)
  c(test$F[2], test$Df[2], test$Res.Df[2], test$`Pr(>F)`[2])
}

compute_results <- function(spec) {
  # Unlike the package, lm keeps a residual for a row of weight 0, and sandwich counts it in n.
  data <- if (is.null(spec$weights)) dataset else dataset[dataset[[spec$weights]] > 0, ]
  formula <- as.formula(spec$r_formula)
  model <- fit_model(formula, data, spec)
  model_summary <- summary(model)
  b <- coef(model)
  k <- length(b)
  df <- df.residual(model)
  has_intercept <- attr(terms(model), "intercept")
  sum_contrasts <-
    if (length(model$contrasts)) lapply(model$contrasts, function(coding) "contr.sum")
  new_weights <- if (is.null(spec$weights)) 1 else new_data[[spec$weights]]
  X_new <- model.matrix(delete.response(terms(model)), new_data,
                        xlev = model$xlevels, contrasts.arg = model$contrasts)
  C <- rbind(seq_len(k), rev(seq_len(k))^2)

  compute_inference <- function(V) {
    se <- sqrt(diag(V))
    margin <- qt(0.95, df) * se
    mean <- drop(X_new %*% b)
    mean_se <- sqrt(diag(X_new %*% V %*% t(X_new)))
    t <- (sum(C[1, ] * b) - 3) / sqrt(drop(C[1, ] %*% V %*% C[1, ]))
    list(
      cov = to_matrix(V),
      coefficients = to_matrix(cbind(b, se, b / se, 2 * pt(-abs(b / se), df),
                                     b - margin, b + margin)),
      overall = run_wald_test(model, diag(k)[(1 + has_intercept):k, , drop = FALSE], NULL, V),
      general = run_wald_test(model, C, c(3, -1), V),
      t = c(t, pt(t, df), pt(-t, df), 2 * pt(-abs(t), df)),
      mean = to_matrix(cbind(mean, mean_se, mean + outer(mean_se, qt(c(0.05, 0.95), df))))
    )
  }
  hc_types <- c("HC0", "HC1", "HC2", "HC3")
  covariances <- c(list(classical = vcov(model)),
                   sapply(hc_types, vcovHC, x = model, simplify = FALSE))
  reduced <- fit_model(update(formula, if (has_intercept) . ~ 1 else . ~ 0 + x),
                       data[names(resid(model)), ], spec, NULL)
  comparison <- anova(reduced, model)
  vifs <- suppressWarnings(suppressMessages(vif(model)))

  list(
    formula = spec$formula, weights = spec$weights,
    rows = as.integer(names(resid(model))) - 1, terms = attr(terms(model), "term.labels"),
    scalars = list(
      n = nobs(model), df_error = df, sse = deviance(model),
      s = model_summary$sigma, mse = model_summary$sigma^2,
      r2 = model_summary$r.squared, adj_r2 = model_summary$adj.r.squared,
      aic = AIC(model), bic = BIC(model),
      press = sum(rstandard(model, type = "predictive")^2)
    ),
    F = unname(model_summary$fstatistic),
    coefficients = to_matrix(cbind(coef(model_summary), confint(model))),
    fitted = unname(fitted(model)), residuals = unname(resid(model)),
    anova = list(extract_anova_rows(anova(model)), extract_anova_rows(Anova(model, type = 2)),
                 extract_anova_rows(Anova(fit_model(formula, data, spec, sum_contrasts),
                                          type = 3))),
    influence = to_matrix(cbind(hatvalues(model), rstandard(model), rstudent(model),
                                cooks.distance(model), dffits(model))),
    vif = unname(as.matrix(vifs)[, 1]),
    confidence = to_matrix(predict(model, new_data, interval = "confidence")),
    prediction = to_matrix(predict(model, new_data, interval = "prediction",
                                   level = 0.8, weights = new_weights)),
    compare = unname(unlist(comparison[2, c("F", "Df", "Res.Df", "Pr(>F)", "Sum of Sq")])),
    covariances = lapply(covariances, compute_inference)
  )
}

find_best_subsets <- function(terms, spec) {
  fit_subset <- function(selected) fit_model(reformulate(c("1", selected), "y"), dataset, spec)
  full <- fit_subset(terms)
  lapply(0:length(terms), function(size) {
    subsets <- combn(terms, size, simplify = FALSE)
    selected <- subsets[[which.min(sapply(subsets, function(subset) deviance(fit_subset(subset))))]]
    model <- fit_subset(selected)
    cp <- deviance(model) / sigma(full)^2 - nobs(model) + 2 * model$rank
    list(terms = I(selected),
         scores = c(deviance(model), summary(model)$adj.r.squared, cp, AIC(model), BIC(model),
                    sum(rstandard(model, type = "predictive")^2)))
  })
}

candidate_terms <- c("x", "z", "g", "h", "flag")
write_json(
  list(
    versions = c(R.version.string, paste("car", packageVersion("car")),
                 paste("sandwich", packageVersion("sandwich"))),
    models = lapply(specs, compute_results),
    subsets = list(plain = find_best_subsets(candidate_terms, list()),
                   weighted = find_best_subsets(candidate_terms, list(weights = "w")))
  ),
  "answers.json", digits = I(12), auto_unbox = TRUE, na = "null", null = "null"
)
