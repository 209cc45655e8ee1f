workspace(name = "tensorgate")

load("//third_party:repositories.bzl", "tensorgate_repositories")

tensorgate_repositories()
