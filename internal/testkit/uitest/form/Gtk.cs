using System.Runtime.InteropServices;

namespace Form;

/// <summary>The few calls of GTK 3 that the form needs.</summary>
internal static class Gtk
{
    private const string Library = "libgtk-3.so.0";
    private const string Objects = "libgobject-2.0.so.0";

    /// <summary>Takes any signal, since a handler may ignore arguments and a caller its result.</summary>
    public delegate int Handler(nint source, nint argument);

    [DllImport(Library)] public static extern void gtk_init(nint count, nint arguments);
    [DllImport(Library)] public static extern void gtk_main();
    [DllImport(Library)] public static extern void gtk_main_quit();
    [DllImport(Library)] public static extern nint gtk_builder_new_from_string(string xml, nint length);
    [DllImport(Library)] public static extern nint gtk_builder_get_object(nint builder, string id);
    [DllImport(Library)] public static extern nint gtk_widget_get_accessible(nint widget);
    [DllImport(Library)] public static extern void gtk_widget_show_all(nint widget);
    [DllImport(Library)] public static extern void gtk_widget_show(nint widget);
    [DllImport(Library)] public static extern void gtk_widget_destroy(nint widget);
    [DllImport(Library)] public static extern void gtk_container_add(nint container, nint widget);
    [DllImport(Library)] public static extern nint gtk_button_new_with_label(string label);
    [DllImport(Library)] public static extern nint gtk_entry_get_text(nint entry);
    [DllImport(Library)] public static extern void gtk_label_set_text(nint label, string text);
    [DllImport(Library)] public static extern int gtk_toggle_button_get_active(nint button);
    [DllImport(Library)] public static extern nint gtk_combo_box_text_get_active_text(nint combo);
    [DllImport(Library)] public static extern void gtk_list_store_append(nint store, out TreeIter row);
    [DllImport(Library)] public static extern void gtk_list_store_set_value(nint store, ref TreeIter row, int column, ref Value value);
    [DllImport(Library)] public static extern int gtk_tree_selection_count_selected_rows(nint selection);
    [DllImport(Library)] public static extern nint gtk_tree_path_to_string(nint path);
    [DllImport(Library)] public static extern void gtk_menu_popup_at_pointer(nint menu, nint trigger);
    [DllImport(Library)] public static extern void gtk_drag_source_set(nint widget, int buttons, nint targets, int count, int actions);
    [DllImport(Library)] public static extern void gtk_drag_source_add_text_targets(nint widget);
    [DllImport(Library)] public static extern void gtk_drag_dest_set(nint widget, int flags, nint targets, int count, int actions);
    [DllImport(Library)] public static extern void gtk_drag_dest_add_text_targets(nint widget);
    [DllImport(Library)] public static extern nint gtk_file_chooser_dialog_new(string title, nint parent, int action, nint noButton);
    [DllImport(Library)] public static extern nint gtk_file_chooser_get_filename(nint chooser);
    [DllImport(Library)] public static extern void gtk_file_chooser_set_do_overwrite_confirmation(nint chooser, int confirm);
    [DllImport(Library)] public static extern nint gtk_dialog_add_button(nint dialog, string label, int response);
    [DllImport(Library)] public static extern int gtk_dialog_run(nint dialog);
    [DllImport("libgdk-3.so.0")] public static extern int gdk_event_triggers_context_menu(nint press);
    [DllImport("libatk-1.0.so.0")] public static extern void atk_object_set_accessible_id(nint accessible, string id);
    [DllImport(Objects)] public static extern nint g_signal_connect_data(nint source, string signal, Handler handler, nint data, nint destroy, int flags);
    [DllImport(Objects)] public static extern void g_value_set_string(ref Value value, string text);

    public struct TreeIter
    {
        public nint Stamp, First, Second, Third;
    }

    public struct Value()
    {
        private const int StringType = 64;
        public nint Type = StringType, First, Second;
    }
}
