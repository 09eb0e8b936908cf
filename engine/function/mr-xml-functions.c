/* Parsing, writing and looking into XML. */

#include "function/mr-function-private.h"
#include "value/mr-xml.h"

MR_SCALAR (parse_xml)
{
  return mr_xml_parse (&arguments[0], call->n_arguments == 1 || !arguments[1].boolean, env->scratch,
                       result, error);
}

MR_SCALAR (check_xml)
{
  g_autoptr (GError) fault = NULL;

  if (parse_xml (call, arguments, env, result, &fault))
    return mr_give (result, MR_VALUE_NULL);
  return mr_give (result, mr_value_text (mr_arena_strdup (env->scratch, fault->message)));
}

MR_SCALAR (to_xml)
{
  g_autoptr (GString) xml = g_string_new (NULL);
  MrValue variant;

  if (!mr_variant_wrap (&arguments[0], env->scratch, &variant, error))
    return FALSE;

  mr_xml_write (&variant, env->settings, xml);
  return mr_call_give_text (call, xml, env->scratch, result, error);
}

static gboolean
resolve_get (MrCall *call, GError **error)
{
  return call->types[0].kind == MR_TYPE_NULL || mr_type_is_semi_structured (call->types[0].kind)
             ? mr_resolve_shape (call, error)
             : mr_call_fail_types (call, error);
}

MR_SCALAR (get_child)
{
  return mr_give (result, mr_xml_find_child (&arguments[0], &arguments[1],
                                             mr_call_get_integer (call, arguments, 2, 0)));
}

#define PARSES 1, 2, .parameters = "STR DISABLE_AUTO_CONVERT"

static const MrFunction functions[] = {
  { "PARSE_XML", NULL, "PARSE_XML(text [, disable_auto_convert])",
    N_ ("An OBJECT with the name under '@', attributes under '@name' and the content under '$'."),
    PARSES, MR_SHAPED ("sb:o", parse_xml) },
  { "CHECK_XML", NULL, "CHECK_XML(text [, disable_auto_convert])",
    N_ ("NULL if the text is valid XML, else what is wrong with it."), PARSES,
    MR_SHAPED ("sb:s", check_xml) },
  { "XMLGET", NULL, "XMLGET(element, name [, n])",
    N_ ("The first child element of that name, or the one at n, from 0."), 2, 3,
    MR_FUNCTION_NEVER_FAILS, MR_RULED (resolve_get, "?si:o", get_child) },
  { "TO_XML", NULL, "TO_XML(value)", N_ ("As XML text."), 1, 1, MR_SHAPED ("?:s", to_xml) },
};

MR_DEFINE_FAMILY (xml, N_ ("XML"), functions);
