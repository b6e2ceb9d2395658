FROM python:3.11-slim AS build
RUN python -m venv /opt/lead
COPY . /source
# --build-arg EXTRAS=[bond] adds PyTorch, for `lead cluster --method bond`.
ARG EXTRAS=""
RUN /opt/lead/bin/pip install --no-cache-dir "/source${EXTRAS}"

FROM python:3.11-slim
COPY --from=build /opt/lead /opt/lead
ENV PATH=/opt/lead/bin:$PATH LEAD_HOME=/var/lib/lead PYTHONUNBUFFERED=1
RUN useradd --uid 10001 --home-dir /var/lib/lead --no-create-home lead \
    && install --directory --owner lead --group lead --mode 700 /var/lib/lead
USER lead
WORKDIR /var/lib/lead
EXPOSE 8000
CMD ["lead", "serve", "--host", "0.0.0.0", "--port", "8000"]
