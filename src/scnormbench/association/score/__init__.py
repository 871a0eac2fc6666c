"""A negative binomial score test whose null distribution comes from the residuals."""
