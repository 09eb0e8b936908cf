/* The engine's public interface: all that ui/ and app/ may include. */

#pragma once

#include "mr-archive.h"
#include "mr-assist.h"
#include "mr-backup.h"
#include "mr-consent.h"
#include "mr-definition.h"
#include "mr-error.h"
#include "mr-export.h"
#include "mr-import.h"
#include "mr-lineage.h"
#include "mr-overview.h"
#include "mr-project.h"
#include "mr-result-text.h"
#include "mr-result.h"
#include "mr-script.h"
#include "mr-server.h"
#include "mr-session.h"
#include "mr-translate.h"
#include "mr-type.h"
