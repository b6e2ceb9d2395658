# Settings come from a file .env beside this one: see docs/deployment.md.
name: lead

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-lead: &lead
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  volumes:
    - home:/var/lib/lead
  environment:
    DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/lead
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    # The port is published on loopback alone, so only this machine's proxy reaches it.
    LEAD_PROXY: "*"
    # Passed on where they are set.
    LEAD_PUBLIC_URL:
    LEAD_HOSTS:
    LEAD_SECRET_KEY:
    LEAD_LEASE_SECONDS:
    LEAD_SCOPUS_KEY:
    LEAD_SCOPUS_INSTTOKEN:
    LEAD_OPENALEX_KEY:
    LEAD_API_LIMITS:
    LEAD_LLM_URL:
    LEAD_LLM_MODEL:
    LEAD_LLM_KEY:
    LEAD_LLM_CONCURRENCY:
    LEAD_LLM_TIMEOUT:
    LEAD_LLM_CONTEXT:
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *lead
  healthcheck:
    test: [CMD-SHELL, "find /tmp/pulse -mmin -2 | grep -q ."]
    start_period: 60s

services:
  # Not `lead setup`, which would print the first password into the log.
  migrate:
    <<: *lead
    command: [lead, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *lead
    command: [lead, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:${LEAD_PORT:-8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - >-
          from http.client import HTTPConnection;
          web = HTTPConnection("127.0.0.1", 8000);
          web.request("GET", "/health/");
          raise SystemExit(web.getresponse().status != 200)
      start_period: 60s

  worker:
    <<: *worker
    command: [lead, worker, --queues, default, --pulse, /tmp/pulse]
    deploy:
      replicas: ${LEAD_WORKERS:-2}

  llm-worker:
    <<: *worker
    command: [lead, worker, --queues, llm, --concurrency, "2", --pulse, /tmp/pulse]

  postgres:
    <<: *service
    image: postgres:17
    # Keepalives release the locks of a worker whose machine has vanished.
    command: [postgres, -c, shared_buffers=512MB, -c, max_wal_size=4GB, -c, max_connections=200, -c, tcp_keepalives_idle=60, -c, tcp_keepalives_interval=10]
    shm_size: 512mb
    environment:
      POSTGRES_DB: lead
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first creates the database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 5s
      start_period: 60s

  # It has no volume: a message only wakes a worker, and a lost one is sent again.
  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

  # Set LEAD_LLM_URL=http://vllm:8000/v1 and LEAD_LLM_MODEL. It publishes no port.
  vllm:
    <<: *service
    profiles: [gpu]
    image: vllm/vllm-openai:${VLLM_VERSION:-v0.36.0}
    entrypoint: [vllm, serve]
    command: ${LEAD_LLM_MODEL:-Qwen/Qwen2.5-32B-Instruct-AWQ} --port 8000 ${VLLM_OPTIONS:---max-model-len 16384}
    shm_size: 16gb
    environment:
      VLLM_API_KEY: ${LEAD_LLM_KEY:-}
      VLLM_NO_USAGE_STATS: "1"
      HF_TOKEN:
    volumes:
      - models:/root/.cache/huggingface
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health')"]
      start_period: 2h  # The first start downloads the weights.

volumes:
  home:
  database:
  models:
