# Build from the top of the checkout: docker build -f deploy/Dockerfile -t upstander .
FROM python:3.14-slim AS build
WORKDIR /source
COPY pyproject.toml README.md constraints.txt ./
COPY upstander upstander
RUN python -m venv /opt/upstander \
 && /opt/upstander/bin/pip install --no-cache-dir --only-binary :all: -c constraints.txt '.[cluster]'

FROM python:3.14-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends tesseract-ocr-rus tesseract-ocr-ara \
 && rm -r /var/lib/apt/lists \
 && useradd --system --uid 10001 upstander \
 && install -d -o upstander -m 700 /data
COPY --from=build /opt/upstander /opt/upstander
ENV PATH=/opt/upstander/bin:$PATH UPSTANDER_HOME=/data MPLCONFIGDIR=/tmp/matplotlib
USER 10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --start-period=30s --timeout=10s \
  CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9464/healthz')"]
ENTRYPOINT ["upstander"]
CMD ["run"]
