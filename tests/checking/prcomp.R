# Rscript prcomp.R DATA OUT [CENTER SCALE]
arguments <- commandArgs(trailingOnly = TRUE)
switches <- as.logical(c(arguments[-(1:2)], "true", "false"))
fit <- prcomp(read.csv(arguments[1]), center = switches[1], scale. = switches[2])
write.csv(data.frame(sdev = fit$sdev), file.path(arguments[2], "sdev.csv"))
write.csv(fit$rotation, file.path(arguments[2], "rotation.csv"))
write.csv(fit$x, file.path(arguments[2], "scores.csv"))
