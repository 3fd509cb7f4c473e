FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/holistic && /opt/holistic/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --create-home holistic \
    && install -d -o holistic -m 700 /var/lib/holistic /var/cache/holistic
COPY --from=build /opt/holistic /opt/holistic
ENV PATH=/opt/holistic/bin:$PATH \
    HOLISTIC_HOME=/var/lib/holistic \
    XDG_CACHE_HOME=/var/cache/holistic \
    PYTHONUNBUFFERED=1
USER 10001
VOLUME ["/var/lib/holistic", "/var/cache/holistic"]
EXPOSE 8004
CMD ["holistic", "serve", "--host", "0.0.0.0"]
