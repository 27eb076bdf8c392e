version: v2
lint:
  use: [STANDARD, COMMENT_RPC, COMMENT_SERVICE]
  # Rpcs that give the same thing share a response. The generator sees to it that none shares a request.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_RESPONSE_STANDARD_NAME]
  # Their names are fixed by others.
  ignore: [google, grpc]
breaking:
  use: [PACKAGE]
