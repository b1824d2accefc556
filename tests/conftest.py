from hypothesis import HealthCheck, settings

# Seeded, and with no deadline, since the first example may have to compile a kernel.
settings.register_profile(
    "clew", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("clew")
