-- Makes the archive's database, with a role that owns it and one that may only read it. Run it once, with psql as a
-- superuser. The passwords come from the folder in $SECRETS, which deploy/make-secrets has filled.
\set ON_ERROR_STOP on
\set archiver `sed -n 's/^PGPASSWORD=//p' "${SECRETS:-/run/secrets}/archiver.env"`
\set gateway `sed -n 's/^PGPASSWORD=//p' "${SECRETS:-/run/secrets}/gateway.env"`

-- An empty password becomes NULL here, which is a syntax error below: better than a role that nobody can use.
SELECT nullif(:'archiver', '') AS archiver, nullif(:'gateway', '') AS gateway \gset

CREATE ROLE castline_archiver LOGIN PASSWORD :'archiver';
CREATE ROLE castline_gateway LOGIN PASSWORD :'gateway';
CREATE DATABASE castline OWNER castline_archiver ENCODING 'UTF8' TEMPLATE template0;
REVOKE ALL ON DATABASE castline FROM PUBLIC;
GRANT CONNECT ON DATABASE castline TO castline_gateway;

\connect castline
-- This covers the tables that later releases add, too.
ALTER DEFAULT PRIVILEGES FOR ROLE castline_archiver GRANT SELECT ON TABLES TO castline_gateway;
