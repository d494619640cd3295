# Any Debian 12 or later will do.
ARG BASE=docker.io/library/debian:bookworm-slim

FROM ${BASE} AS build
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates python3-venv
# pip stays in this stage, outside the environment that it fills.
RUN python3 -m venv /opt/pip && python3 -m venv --without-pip /opt/browserwatch
WORKDIR /source
# Every package is installed at the version and with the hash that `make pins` recorded.
COPY .ci/requirements requirements
RUN /opt/pip/bin/pip install --no-cache-dir --require-hashes -r requirements/build.txt \
    && /opt/pip/bin/pip --python /opt/browserwatch/bin/python install --no-cache-dir --no-compile \
        --require-hashes -r requirements/image.txt
COPY pyproject.toml README.md ./
COPY browserwatch browserwatch
# Bytecode is compiled now, as a read-only root can't keep it later. Hashes, unlike file times, survive any copy.
RUN /opt/pip/bin/pip wheel --no-index --no-deps --no-build-isolation --wheel-dir dist . \
    && /opt/pip/bin/pip --python /opt/browserwatch/bin/python install --no-index --no-compile dist/*.whl \
    && python3 -m compileall -q -j 0 --invalidation-mode unchecked-hash /opt/browserwatch/lib

FROM ${BASE}
# Debian's Chromium asks for desktop tools that the headless shell never runs, and they bring Mesa and LLVM.
# An empty package stands in for them. fontconfig indexes the fonts once, and Playwright's driver needs libatomic1.
RUN mkdir -p /tmp/no-desktop/DEBIAN \
    && printf '%s\n' 'Package: no-desktop' 'Version: 1' 'Architecture: all' 'Maintainer: browserwatch' \
        'Provides: x11-utils, xdg-utils' 'Description: Stands in for desktop tools' > /tmp/no-desktop/DEBIAN/control \
    && dpkg-deb --build /tmp/no-desktop && dpkg --install /tmp/no-desktop.deb \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates chromium-headless-shell fontconfig fonts-dejavu-core fonts-liberation fonts-wqy-microhei \
        libatomic1 python3 tini \
    && apt-get clean && rm -rf /var/lib/apt/lists/* /tmp/no-desktop* \
    && groupadd --gid 10001 browserwatch \
    && useradd --uid 10001 --gid 10001 --home-dir /tmp --shell /usr/sbin/nologin --no-log-init browserwatch \
    && install -d /config \
    && install -d -o 10001 -g 0 -m 0770 /data
COPY --from=build /opt/browserwatch /opt/browserwatch

# Only /data and /tmp are written to.
ENV PATH=/opt/browserwatch/bin:$PATH \
    HOME=/tmp \
    LANG=C.UTF-8 \
    BROWSERWATCH_CONFIG=/config/monitors.yaml \
    BROWSERWATCH_DATA=/data \
    BROWSERWATCH_LISTEN=0.0.0.0:9753
# By number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 9753

# http.client, unlike urllib, ignores a proxy in the environment.
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["python3", "-Ic", "\
import http.client, os, sys; \
service = http.client.HTTPConnection('localhost', int(os.environ['BROWSERWATCH_LISTEN'].rpartition(':')[2])); \
service.request('GET', '/healthz'); \
answer = service.getresponse(); \
print(answer.read().decode(), end=''); \
sys.exit(answer.status != 200)"]

# tini reaps the processes that a crashed Chromium leaves behind; -s lets it do so when it isn't process 1.
ENTRYPOINT ["tini", "-s", "--", "browserwatch"]
CMD ["run"]
