workspace(name = "tensorgate")

load("//third_party:repositories.bzl", "tensorgate_repositories")
load("//third_party:stand_ins.bzl", "stand_in_repositories")

tensorgate_repositories()

stand_in_repositories()
