"""Property tests are seeded and quick, on any machine and with CI set or not."""

from hypothesis import HealthCheck, settings

settings.register_profile(
    "hingecheck",
    settings.get_profile("default"),
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("hingecheck")
